"""Place a short document by its nearest neighbours, since its own few words often mislead.

`points.DocumentPoints` gives each document a point, and averages it with its neighbours'. For that,
`search` finds the neighbours, `graph` links them, and `vectors` prepares a sentence encoder's
vectors. `guide.find_guide` tells, without labels, how far a corpus should follow its neighbours.
The start groups the averaged points, and the teacher scores documents by their groups.
"""
