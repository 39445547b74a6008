# frozen_string_literal: true

module Toolrack
  VERSION = "0.1.0"
end
