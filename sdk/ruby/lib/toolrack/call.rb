# frozen_string_literal: true

require "securerandom"

module Toolrack
  # One request, from its first sending through its approvals to its result.
  Call = Struct.new(:transport, :rpc, :params, :timeout, :approve, :on_progress, :task, keyword_init: true) do
    def run(asked = nil)
      left = timeout
      while true # Not `loop`, which would swallow a callback's StopIteration.
        answers = asked ? answers_to(asked) : {}
        began = Inbox.now
        asked = round(answers, left)
        return asked unless asked["resultType"] == "input_required"

        left -= Inbox.now - began
      end
    end

    private

    def answers_to(asked)
      responses = asked.fetch("inputRequests", {}).transform_values do |input_request|
        request = Protocol.approval_in(input_request)
        Protocol.elicit_result_of(request && approve ? approve.call(request) : :deny)
      end
      { "inputResponses" => responses, "requestState" => asked["requestState"] }.compact
    ensure
      withdraw(asked) unless responses
    end

    # A call that has begun holds its turn on the server until it is answered.
    def withdraw(asked)
      Call.new(**to_h, approve: ->(_) { :deny }, on_progress: nil, timeout: 2).run(asked)
    rescue Error
      nil
    end

    def round(answers, left)
      id = SecureRandom.uuid
      meta = Protocol.meta_of(can_be_asked: approve, task:, progress_token: on_progress && id)
      request = { "jsonrpc" => "2.0", "id" => id, "method" => rpc, "params" => params.merge(answers, "_meta" => meta) }
      response = transport.exchange(request, timeout: left) do |notification|
        next unless notification["method"] == "notifications/progress"

        on_progress&.call(Progress.new(*notification["params"].values_at("progress", "total", "message")))
      end
      return Protocol.result_of(response) if response

      raise CallTimeoutError,
            "No answer came within #{timeout} s, so the call was cancelled. Check its effects before you repeat it."
    end
  end
end
