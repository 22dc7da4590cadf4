# Square columns that stand on the table: x, y and z of the middle of each one's top.
float64 cell_m      # their width; 0 if space was not measured
float32[] occupied
float32[] unknown   # as high as anything could be that stood there unseen
