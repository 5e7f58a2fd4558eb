import sys
import threading

import numpy as np
import pytest

from sktopics.llm import OpenAIJudge, name_topics, rate_topics
from tests.llm.conftest import completion

TOPICS = [[f"{letter}{i}" for i in range(10)] for letter in "abcd"]


def rate(server, **settings):
    judge = OpenAIJudge(settings.pop("model", "m"), **{"base_url": server.url, **settings})
    return rate_topics(TOPICS, judge, n_series=1, progress=False)


def test_a_request_holds_the_words_and_a_rerun_sends_none(server, user_cache):
    server.script = ["1", "2", "3", "1"]
    first = rate(server, api_key="made-up-key")
    assert first["rating"].tolist() == [1, 2, 3, 1]
    request = server.requests[0]
    assert request["path"] == "/v1/chat/completions"
    assert (request["model"], request["temperature"]) == ("m", 0)
    assert request["key"] == "Bearer made-up-key"
    assert request["messages"][0]["content"].endswith(", ".join(first["words"][0]))
    assert rate(server).equals(first)
    assert len(server.requests) == 4
    kept = [file.read_text() for file in user_cache.iterdir()]
    assert len(kept) == 4
    assert "made-up-key" not in "".join(kept)


def test_another_model_option_or_server_is_asked_anew(server):
    rate(server)
    rate(server, model="other")
    rate(server, options={"temperature": None, "seed": 3})
    assert "temperature" not in server.requests[-1]
    assert server.requests[-1]["seed"] == 3
    rate(server, base_url=server.url.replace("v1", "v2"))
    rate(server, cache=False)
    assert len(server.requests) == 20


def test_rate_limits_and_passing_errors_are_retried(server):
    server.script = [429, 429, "3", 500, 503, "1"]
    assert rate(server)["rating"].tolist() == [3, 1, 2, 2]
    assert len(server.requests) == 8


@pytest.mark.parametrize(
    ("status", "advice", "tries"),
    [
        (429, "max_retries", 3),
        (500, "again later", 3),
        (401, "api_key", 1),
        (404, "base_url", 1),
        (400, "temperature", 1),
    ],
)
def test_a_lasting_error_stops_the_run_and_loses_nothing(server, status, advice, tries):
    server.script = ["3", "1", *[status] * tries]
    with pytest.raises(OSError, match=f"answered {status}.*scripted.*{advice}"):
        rate(server, max_retries=2)
    assert len(server.requests) == 2 + tries
    assert rate(server)["rating"].tolist() == [3, 1, 2, 2]
    assert len(server.requests) == 4 + tries


def test_a_silent_server_times_out_and_a_dropped_line_is_named(server):
    server.script = ["hang"]
    with pytest.raises(TimeoutError, match="Raise timeout"):
        rate(server, timeout=0.2, max_retries=0)
    server.reply, server.script = lambda prompt: "drop", []
    with pytest.raises(ConnectionError, match="cannot be reached"):
        rate(server, max_retries=0)


@pytest.mark.parametrize("empty", ["", " \n", completion(None), {"choices": []}, {"choices": [{}]}])
def test_an_empty_reply_is_unparsed_and_asked_again_next_time(server, empty):
    server.script = ["3", empty]
    with pytest.warns(UserWarning, match="1 of 4 answers"):
        np.testing.assert_array_equal(rate(server)["rating"], [3, np.nan, 2, 2])
    assert rate(server)["rating"].tolist() == [3, 2, 2, 2]
    assert len(server.requests) == 5


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", b"", b"[]", {"error": "busy"}])
def test_a_reply_that_is_no_completion_is_an_error(server, body):
    server.script = [body]
    with pytest.raises(OSError, match="sent no chat completion"):
        rate(server)


def test_text_in_parts_is_joined(server):
    server.script = [completion([{"type": "thinking"}, {"type": "text", "text": "3"}])]
    assert rate(server)["rating"][0] == 3


def test_requests_overlap_and_answers_keep_their_topics(server):
    together = threading.Barrier(4, timeout=30)

    def reply(prompt):
        together.wait()
        return prompt.split()[-1]

    server.reply = reply
    judge = OpenAIJudge("m", base_url=server.url, n_jobs=4, max_retries=0)
    assert name_topics(TOPICS, judge, progress=False)["name"].tolist() == ["a9", "b9", "c9", "d9"]


def test_the_environments_key_goes_only_to_the_environments_server(server, monkeypatch):
    with pytest.raises(ValueError, match="no API key"):
        OpenAIJudge("m")("a")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    OpenAIJudge("m")("a")
    OpenAIJudge("m", base_url=server.url)("b")
    assert ["made-up-key" in request["key"] for request in server.requests] == [True, False]


def test_the_environments_headers_go_only_to_the_environments_server(server, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team\nAuthorization: private-too")
    OpenAIJudge("m")("a")
    OpenAIJudge("m", base_url=server.url, api_key="own")("b")
    assert "private-ORG_ID" in server.headers[0].values()
    assert "private" not in str(server.headers[1]) and server.requests[1]["key"] == "Bearer own"


@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_a_reply_that_was_cut_off_is_unparsed_and_asked_again(server, reason):
    server.script = [{"choices": [{"message": {"content": "3"}, "finish_reason": reason}]}]
    with pytest.warns(UserWarning, match="1 of 4 answers"):
        assert rate(server)["parsed"].tolist() == [False, True, True, True]
    assert rate(server)["rating"].tolist() == [2] * 4 and len(server.requests) == 5


def test_a_missing_client_names_the_extra(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ImportError, match=r"\[openai\]"):
        rate(server)


@pytest.mark.parametrize(
    "bad",
    [{"base_url": "v1"}, {"timeout": 0}, {"n_jobs": 0}, {"options": {"stream": True}}],
    ids=str,
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        OpenAIJudge("m", **bad)


def refusal(message, code=None):
    return 400, {"error": {"message": message, "code": code}}


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_a_model_that_refuses_temperature_is_asked_without(server, n_jobs):
    server.script = [refusal("'temperature' does not support 0 with this model.")]
    assert rate(server, n_jobs=n_jobs)["rating"].tolist() == [2] * 4
    assert len(server.requests) == 5
    assert sum("temperature" not in request for request in server.requests) >= 5 - n_jobs
    assert rate(server)["rating"].tolist() == [2] * 4
    assert len(server.requests) == 5


def test_a_refused_max_tokens_goes_by_its_other_name(server):
    server.script = [refusal("Unsupported parameter: 'max_tokens'."), refusal("No temperature.")]
    assert rate(server, options={"max_tokens": 9})["rating"].tolist() == [2] * 4
    assert server.requests[-1]["max_completion_tokens"] == 9
    assert not {"max_tokens", "temperature"} & server.requests[-1].keys()


def test_a_temperature_that_the_caller_chose_is_not_dropped(server):
    server.script = [refusal("'temperature' does not support 0.7 with this model.")]
    with pytest.raises(OSError, match=r"does not support 0\.7"):
        rate(server, options={"temperature": 0.7})


@pytest.mark.parametrize("code", ["content_filter", "content_policy_violation", "invalid_prompt"])
def test_a_filtered_request_loses_only_its_own_answer(server, code):
    server.script = ["3", refusal("Stopped.", code)]
    with pytest.warns(UserWarning, match="1 of 4 answers"):
        np.testing.assert_array_equal(rate(server)["rating"], [3, np.nan, 2, 2])


def test_a_full_disk_loses_no_answer(server, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_text", fail)
    with pytest.warns(UserWarning, match="No space left"):
        assert rate(server)["rating"].tolist() == [2] * 4


def test_a_default_cache_that_cannot_be_made_is_done_without(server, user_cache):
    user_cache.parent.mkdir(parents=True)
    user_cache.touch()
    with pytest.warns(UserWarning, match="without a cache"):
        assert rate(server)["rating"].tolist() == [2] * 4
