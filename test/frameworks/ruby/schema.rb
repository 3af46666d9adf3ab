# frozen_string_literal: true

# After main.rb: schema.rb gives the same schema again, and a typo is not found.
require_relative 'main'

def dump = ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, StringIO.new).string

first = dump
File.write('dumped.rb', first)
load './dumped.rb'
puts first.lines.grep(/muid/), "stable: #{dump == first}"
begin
  Item.from_url('A2kXZ3W14Yc8PI20')
rescue ActiveRecord::RecordNotFound => e
  puts e.class
end
