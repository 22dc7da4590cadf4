uint32 subtask  # numbered from 1
string relation  # in, on, out_of, cleared, stacked, matched or mismatched
Description what
string place  # a place's name or "desk"; empty when the target is an object
Description[<=1] onto
Description[] excepting
