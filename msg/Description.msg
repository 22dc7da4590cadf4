# Which objects a predicate is about. An empty field matches anything.
string color
string shape
string label
bool every     # all that match, as opposed to the only one
string within  # a place's name or "desk": only what has been seen there
