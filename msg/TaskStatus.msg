string kind  # idle, goal, look, verdict, plan, refusal, recovery, call, result, check or ending
string text
uint32 subtask
uint32 subtasks
uint32 calls_left
float64 seconds_left
