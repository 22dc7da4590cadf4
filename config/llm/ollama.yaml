# ollama pull qwen3-vl:8b
/**:
  ros__parameters:
    planner:
      kind: llm
    llm:
      base_url: http://127.0.0.1:11434/v1
      model: "qwen3-vl:8b"
      vision: true
      temperature: 0.0
      timeout_s: 120.0  # the first request loads the model
