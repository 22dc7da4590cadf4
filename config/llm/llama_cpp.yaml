# llama-server --model MODEL.gguf --ctx-size 8192
/**:
  ros__parameters:
    planner:
      kind: llm
    llm:
      base_url: http://127.0.0.1:8080/v1
      model: local  # any name will do for a server with one model
      temperature: 0.0
      timeout_s: 120.0
