"""What titled.rpc.overrides takes for granted about the inside of pygls."""

import cattrs
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer


class Recording(JsonRPCProtocol):
    def _send_data(self, data):
        self.sent = data


def protocol():
    return JsonRPCServer(Recording, cattrs.BaseConverter).protocol


def test_everything_is_sent_through_one_method_as_flat_objects():
    rpc = protocol()
    rpc.notify("method", [1])
    assert set(rpc.sent.__slots__) - {"__weakref__"} == {"jsonrpc", "method", "params"}
    rpc.send_request("method", [1])
    assert set(rpc.sent.__slots__) - {"__weakref__"} == {"jsonrpc", "method", "params", "id"}


def test_an_outgoing_request_is_tracked_until_it_is_answered_or_cancelled():
    rpc = protocol()
    answered, cancelled = (rpc.send_request("method", msg_id=id) for id in "ab")
    assert set(rpc._result_types) == set(rpc._request_futures) == {"a", "b"}

    rpc._handle_response("a", "anything")
    rpc._handle_cancel_notification("b")

    assert answered.result(0) == "anything"
    assert cancelled.cancelled()
    assert rpc._request_futures == {}


def test_builtin_features_are_kept_as_given():
    rpc = protocol()
    rpc.fm.add_builtin_feature("method", print)
    assert rpc.fm.builtin_features == {"method": print}
