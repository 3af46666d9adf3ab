# frozen_string_literal: true

# config/initializers/muid.rb
require 'active_record/connection_adapters/postgresql_adapter'

# Makes migrations, schema.rb and attributes know the type.
module Muid
  # A string that is dumped as :muid.
  class Type < ActiveModel::Type::String
    def type = :muid
  end

  # Prepended to the adapter.
  module Adapter
    def initialize_type_map(map = type_map)
      map.register_type('muid', Type.new)
      super
    end
  end

  adapter = ActiveRecord::ConnectionAdapters::PostgreSQLAdapter
  adapter.prepend(Adapter)
  adapter::NATIVE_DATABASE_TYPES[:muid] = { name: 'muid' }
  ActiveRecord::ConnectionAdapters::PostgreSQL::TableDefinition.define_method(:muid) do |name, **options|
    column(name, :muid, **options)
  end
end
