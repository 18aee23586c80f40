"""Format 2 of the lockfile: an outline that a reviewer can read, in which a small edit makes a small diff.

    class k3 "zoo.saws.Saw" {"bases":["zoo.Tool"]} "Cuts wood."
     k3 as "tool:saw in zoo.TOOLS"
     k3 def "cut(self,→depth: int = 1)→-> None" "Make one cut.\\n
     k3 |→depth (int): $Qx7b"
    $Qx7b|How deep to go, in millimetres.|

The arrows are tabs. It takes in rows, which are records as JSON, and gives the text; or the other way round.

Three steps make the text, and `reading.py` undoes them. Start at the first:

1. `shorthand.py` turns each row into a block of logical lines, less all that follows from the rest.
2. `writing.py` spells those as text, and wraps the long ones.
3. `sharing.py` stores once any text that occurs twice.
"""
