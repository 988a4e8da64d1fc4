"""Stand-ins for the providers, on loopback. Each refuses what its documentation says that it refuses."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"


class RefusedError(Exception):
    def __init__(self, message, status=400, headers=None):
        super().__init__(message)
        self.status, self.headers = status, headers or {}


def refuse_if(condition, message, status=400):
    if condition:
        raise RefusedError(message, status)


def schemas_in(schema):
    if isinstance(schema, dict):
        yield schema
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from schemas_in(part)


def check_strict(schema, *keywords):
    for part in schemas_in(schema):
        for keyword in keywords:
            refuse_if(keyword in part, f"'{keyword}' is not permitted")
        if part.get("type") == "object":
            refuse_if(part.get("additionalProperties") is not False, "'additionalProperties' must be false")


def completion(body, content, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 5000, "completion_tokens": 20, "total_tokens": 5020}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": body["model"],
        "choices": [choice],
        "usage": usage,
    }


def check_bearer(headers):
    refuse_if(headers["Authorization"] != f"Bearer {KEY}", f"Incorrect API key: {headers['Authorization']}", 401)


def openai(path, headers, body, reply):
    refuse_if(path != "/v1/chat/completions", "no such route", 404)
    check_bearer(headers)
    for name in ("max_tokens", "temperature", "logprobs"):
        refuse_if(name in body, f"Unsupported parameter: '{name}' is not supported with this model")
    schema = body["response_format"]["json_schema"]["schema"]
    check_strict(schema, "default")
    for part in (part for part in schemas_in(schema) if part.get("type") == "object"):
        refuse_if(set(part.get("required", ())) != set(part["properties"]), "'required' must name every property")
    return completion(body, reply(body["messages"]))


def azure(path, headers, body, reply):
    refuse_if(path != "/openai/v1/chat/completions", "Resource not found", 404)
    refuse_if(KEY not in (headers["api-key"], (headers["Authorization"] or "")[7:]), "invalid subscription key", 401)
    refuse_if("max_tokens" in body, "Unsupported parameter: 'max_tokens'")
    check_strict(body["response_format"]["json_schema"]["schema"], "maxItems")
    return completion(body, reply(body["messages"]))


def anthropic(path, headers, body, reply):
    refuse_if(path.partition("?")[0] != "/v1/messages", "not found", 404)
    refuse_if(KEY not in (headers["x-api-key"], (headers["Authorization"] or "")[7:]), "invalid x-api-key", 401)
    refuse_if("max_tokens" not in body or not headers["anthropic-version"], "max_tokens: Field required")
    refuse_if("temperature" in body, "temperature is not supported for this model")
    check_strict(body.get("output_config"), "maxItems")
    messages = [{"content": str(body["system"])}, {"content": body["messages"][0]["content"][0]["text"]}]
    usage = {"input_tokens": 5000, "output_tokens": 20}
    message = {"id": "1", "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage}
    blocks = {"thinking": "Let me see {.", "text": reply(messages)}
    if not body.get("stream"):
        return message | {"content": [{"type": k, k: text} for k, text in blocks.items()], "stop_reason": "end_turn"}
    events = [("message_start", {"message": message})]
    for index, (kind, text) in enumerate(blocks.items()):
        events += [
            ("content_block_start", {"index": index, "content_block": {"type": kind, kind: "", "signature": ""}}),
            ("content_block_delta", {"index": index, "delta": {"type": f"{kind}_delta", kind: text}}),
            ("content_block_stop", {"index": index}),
        ]
    events += [("message_delta", {"delta": {"stop_reason": "end_turn"}, "usage": usage}), ("message_stop", {})]
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events)


def gemini(path, headers, body, reply):
    refuse_if(not re.fullmatch(r"/v1beta/models/[\w.-]+:generateContent", path), "not found", 404)
    refuse_if(headers["x-goog-api-key"] != KEY, "API key not valid")
    refuse_if("logprobs" in json.dumps(body["generationConfig"]).lower(), "Logprobs is not enabled")
    messages = [{"content": part["parts"][0]["text"]} for part in (body["systemInstruction"], body["contents"][0])]
    parts = [{"text": "Let me see {.", "thought": True}, {"text": reply(messages)}]
    usage = {"promptTokenCount": 5000, "candidatesTokenCount": 20}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


def without_schemas(path, headers, body, reply):
    refuse_if(not path.endswith("/chat/completions"), "not found", 404)
    check_bearer(headers)
    kind = body.get("response_format", {}).get("type")
    refuse_if(kind == "json_schema", "This response_format type is unavailable now")
    refuse_if(kind == "json_object" and "json" not in str(body["messages"]).lower(), "the prompt must say 'json'")
    return completion(body, f"Here it is:\n```json\n{reply(body['messages'])}\n```", reasoning_content="Let me see {.")


def dashscope(path, headers, body, reply):
    refuse_if(body.get("enable_thinking") is not False, "enable_thinking must be set to false for non-streaming calls")
    return without_schemas(path, headers, body, reply)


def ollama(path, headers, body, reply):
    if path == "/api/show":
        return {"model_info": {"general.architecture": "qwen3", "qwen3.context_length": 40960}}
    refuse_if(path != "/api/chat", "404 page not found", 404)
    refuse_if(body.get("stream") is not False, "the reply would be a stream")
    # The real one does not refuse. It cuts the prompt to its default window, or spends the reply on thinking.
    refuse_if(
        body["options"].get("num_ctx", 4096) != 16384 or body.get("think") is not False, "wrong window, or thinking"
    )
    return {"message": {"content": reply(body["messages"])}, "done_reason": "stop", "eval_count": 20}


def lmstudio(path, headers, body, reply):
    if path.startswith("/api/v0/models/"):
        return {"state": "loaded", "max_context_length": 32768, "loaded_context_length": 6000}
    if path != "/v1/chat/completions":
        return {"error": f"Unexpected endpoint or method. (POST {path})"}  # with the status 200
    refuse_if(
        body["response_format"]["type"] != "json_schema", "'response_format.type' must be 'json_schema' or 'text'"
    )
    return completion(body, "", reasoning_content=reply(body["messages"]))


def vllm(path, headers, body, reply):
    if path == "/v1/models":
        return {"data": [{"id": "Qwen/Qwen3-8B", "max_model_len": 7000}]}
    if path == "/tokenize":
        return {"tokens": [1] * (len(body["prompt"]) // 4 + 1)}
    refuse_if(body["model"] != "Qwen/Qwen3-8B", f"The model `{body['model']}` does not exist.", 404)
    refuse_if(body["max_tokens"] + len(str(body["messages"])) // 4 > 7000, "maximum context length is 7000 tokens")
    return completion(body, f"Let me see {{.</think>\n{reply(body['messages'])}")


def llama_server(path, headers, body, reply):
    if path == "/props":
        return {"default_generation_settings": {"n_ctx": 5000}}
    if path == "/tokenize":
        return {"tokens": [1] * (len(body["content"]) // 4 + 1)}
    return completion(body, f"<think>Let me see {{.</think>{reply(body['messages'])}")


class StandIn(ThreadingHTTPServer):
    """`reply` gives the model's words for the messages. It may raise RefusedError."""

    def __init__(self, provider, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.reply, self.url = provider, reply, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            status, headers, answer = 200, {}, self.server.provider(self.path, self.headers, body, self.server.reply)
        except RefusedError as error:
            status, headers, answer = (
                error.status,
                error.headers,
                {"error": {"message": str(error), "code": error.status}},
            )
        is_stream = isinstance(answer, str)
        data = (answer if is_stream else json.dumps(answer)).encode()
        kind = "text/event-stream" if is_stream else "application/json"
        self.send_response(status)
        for name, value in (headers | {"Content-Type": kind, "Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
