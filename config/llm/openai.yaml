# OpenAI. The state of the desk and the camera's image leave this machine.
/**:
  ros__parameters:
    planner:
      kind: llm
    llm:
      base_url: https://api.openai.com/v1
      model: gpt-5-mini
      api_key_env: OPENAI_API_KEY
      vision: true
      max_tokens_field: max_completion_tokens
      max_tokens: 4096
      reasoning_effort: low  # remove it for a model that does not reason
