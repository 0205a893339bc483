from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

SAID = [("user", "Where is my café lamp?"), ("assistant", "At the depot."), ("user", "Thanks."), ("assistant", "Goodbye.")]


def test_the_real_exporter_needs_only_an_endpoint_and_a_token(server, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{server.url}/v1/traces")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS", f"Authorization=Bearer%20{server.token}")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_COMPRESSION", "gzip")
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
    tracer = provider.get_tracer("test")
    for end in (1, 3):
        attributes = {"openinference.span.kind": "LLM", "llm.token_count.total": 9, "llm.temperature": 0.5}
        for side, messages in (("input", SAID[:end]), ("output", SAID[end : end + 1])):
            for at, (role, content) in enumerate(messages):
                attributes[f"llm.{side}_messages.{at}.message.role"] = role
                attributes[f"llm.{side}_messages.{at}.message.content"] = content
        with tracer.start_as_current_span("request", attributes={"session.id": "t-1", "user.id": 42}):
            tracer.start_span("chat", attributes=attributes).end()
    provider.shutdown()

    server.wait_for({"imported": 2})
    session = server.run("session", "show", "t-1")
    assert [(turn["speaker"], turn["text"]) for turn in session["turns"]] == SAID
    assert session["user_id"] == "42"
