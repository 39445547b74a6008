# frozen_string_literal: true

require_relative "lib/toolrack/version"

Gem::Specification.new do |spec|
  spec.name = "toolrack"
  spec.version = Toolrack::VERSION
  spec.summary = "Call the tools of a toolrack server, over stdio or HTTP."
  spec.authors = ["The toolrack authors"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.files = Dir.glob(["lib/**/*.rb", "README.md", "LICENSE"], base: __dir__)
end
