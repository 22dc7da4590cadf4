# vllm serve Qwen/Qwen2.5-3B-Instruct --host 127.0.0.1
/**:
  ros__parameters:
    planner:
      kind: llm
    llm:
      base_url: http://127.0.0.1:8000/v1
      model: Qwen/Qwen2.5-3B-Instruct
      temperature: 0.0
