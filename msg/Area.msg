# A rectangle on the table, square to the arm's base frame.
float64[2] at
float64[2] size
