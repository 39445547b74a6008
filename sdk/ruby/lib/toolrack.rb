# frozen_string_literal: true

require_relative "toolrack/version"
require_relative "toolrack/errors"
require_relative "toolrack/values"
require_relative "toolrack/protocol"
require_relative "toolrack/inbox"
require_relative "toolrack/call"
require_relative "toolrack/client"
require_relative "toolrack/server_process"
require_relative "toolrack/stdio"
require_relative "toolrack/http"

# Calls the tools of <tt>toolrack serve</tt>, over stdio or HTTP. Start with Client.
module Toolrack
  private_constant :Protocol, :Inbox, :Call, :ServerProcess
end
