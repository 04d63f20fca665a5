# Users and groups, under the names that OOD's templates call.
module OodSupport
  # Entries of the account database are equal to their id and their name.
  module Entry
    include Comparable

    def to_s = name
    def <=>(other) = other.is_a?(Integer) ? id <=> other : name <=> other.to_s
    def eql?(other) = other.instance_of?(self.class) && id == other.id
    def hash = id.hash
  end

  class Group
    include Entry

    def initialize(group = ::Process.gid)
      @entry = group.is_a?(Integer) ? Etc.getgrgid(group) : Etc.getgrnam(group.to_s)
    end

    def name = @entry.name
    def gid = @entry.gid
    def mem = @entry.mem
    alias id gid
  end

  class User
    include Entry

    def initialize(user = ::Process.uid)
      @entry = user.is_a?(Integer) ? Etc.getpwuid(user) : Etc.getpwnam(user.to_s)
    end

    %i[name uid gid gecos dir shell].each { |part| define_method(part) { @entry[part] } }
    alias id uid
    alias home dir

    def group = Group.new(gid)
    def groups = group_ids.uniq.map { |each| Group.new(each) }
    def in_group?(wanted) = groups.any? { |each| each == wanted }
    alias member_of_group? in_group?

    private

    def group_ids
      return [gid, *::Process.groups] if uid == ::Process.uid

      Open3.capture2("id", "-G", name).first.split.map(&:to_i)
    end
  end

  module Process
    def self.user = User.new
    def self.group = Group.new
    def self.groups = user.groups
  end
end

module CurrentUser
  class << self
    %i[name uid gid gecos dir shell].each { |part| define_method(part) { Etc.getpwuid[part] } }
    alias home dir

    def instance = self
    def groups = [gid, *Process.groups].uniq.map { |each| Etc.getgrgid(each) }
    def group_names = groups.map(&:name)
    def filtered_group_names = group_names.grep(/#{Configuration.auto_groups_filter}/)
    def primary_group = Etc.getgrgid(gid)
    def primary_group_name = primary_group.name
  end
end

User = OodSupport::User
