import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from dialogkit.corpus.load import EXAMPLE


@pytest.fixture(scope="module")
def client(tracker, retriever):
    command = [sys.executable, "-m", "dialogkit", "serve", "--port", "0", "--pool", EXAMPLE / "pool.txt"]
    with subprocess.Popen([*command, "--model", tracker.name], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def test_health_and_openapi(client):
    assert client.get("/health").json()["status"] == "ok"
    assert client.get("/openapi.json").json()["paths"].keys() == {"/health", "/track", "/retrieve"}


def test_sixteen_clients_keep_their_own_sessions(client, tracker, example):
    def converse(dialogue):
        session, answers = None, []
        for reply, user in dialogue.exchanges():
            answer = client.post("/track", json={"user": user, "previous_reply": reply, "session": session})
            session = answer.raise_for_status().json()["session"]
            answers.append(answer.json())
            ranked = client.post("/retrieve", json={"text": "How much is it?", "item": "jacket-1"})
            assert ranked.json()["ranking"][0]["text"] == "It costs $40."
        return answers

    dialogues = example.split("test")[:32]
    with ThreadPoolExecutor(16) as clients:
        answers = [answer for answers in clients.map(converse, dialogues) for answer in answers]
    for answer, expected in zip(answers, tracker.track(dialogues), strict=True):
        assert (answer["turn"], answer["state"]) == (expected.turn, expected.state)
        assert answer["confidence"] == pytest.approx(expected.confidence, abs=1e-3)


def test_a_request_sets_slots_and_brings_its_own_pool(client):
    assert client.post("/track", json={"user": "Hello", "set": {"size": "large"}}).json()["state"] == {"size": "large"}
    ranked = client.post(
        "/retrieve", json={"text": "How much is it?", "item": "jacket-1", "pool": ["Bye", "It's $40."]}
    )
    assert ranked.json()["ranking"][0]["index"] == 1


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/track", "{", 422, "JSON"),
        ("/track", "{}", 422, "user: Field required"),
        ("/track", '{"user": "x", "sesion": null}', 422, "sesion"),
        ("/track", '{"user": "\\ud800"}', 422, "user"),
        ("/track", '{"user": "x", "session": {"turn": 1}}', 422, "Invalid session state"),
        ("/track", '{"user": "x", "set": {"color": "red"}}', 422, "Unknown slot 'color'"),
        pytest.param("/track", f'{{"user": "{"x" * 10_001}"}}', 422, "over the limit", id="long"),
        pytest.param("/track", " " * 2**21, 413, "over the limit", id="large"),
        pytest.param("/track", iter([b" " * 2**19] * 4), 413, "over the limit", id="chunked"),
        ("/retrieve", '{"text": "x", "item": "absent"}', 422, "not in the catalogue"),
        ("/retrieve", '{"text": "x", "pool": []}', 422, "pool"),
    ],
)
def test_a_bad_request_is_told_why(client, path, body, status, cause):
    answer = client.post(path, content=body, headers={"content-type": "application/json"})
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
