# Gemini. The state of the desk and the camera's image leave this machine.
/**:
  ros__parameters:
    planner:
      kind: llm
    llm:
      base_url: https://generativelanguage.googleapis.com/v1beta/openai
      model: gemini-3.8-flash
      api_key_env: GEMINI_API_KEY
      vision: true
      max_tokens: 4096
      reasoning_effort: low
