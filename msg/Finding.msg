uint32 subtask
string predicate  # in plain words
string truth      # met, unmet or unknown
string why
