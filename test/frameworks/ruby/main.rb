# frozen_string_literal: true

require 'active_record'
require_relative 'muid'

ActiveRecord::Base.establish_connection(ENV.fetch('DATABASE_URL'))
ActiveRecord::Migration.verbose = false
ActiveRecord::Schema.define do
  create_table :items, id: :muid, default: -> { 'gen_muid()' } do |t|
    t.references :parent, type: :muid, foreign_key: { to_table: :items }
    t.muid :refs, array: true
  end
end

# A row of that table.
class Item < ActiveRecord::Base
  belongs_to :parent, class_name: 'Item', optional: true

  # Raises RecordNotFound, which is a 404, for a mistyped id too.
  def self.from_url(id) = find_by!('id = muid_or_null(?)', id)
end

parent = Item.create!
child = Item.from_url(Item.create!(parent: parent, refs: [parent.id]).id)
puts [child.id, child.parent.id, child.refs.first].join(' ')
