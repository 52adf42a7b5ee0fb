"""Checking a normalization by hand, in the browser or on a sheet.

The modules, from the inside out:

- `text` numbers the words of all files, and `suggestions` has the model's readings of them.
- `annotations` are the editors' answers. `project` stores them, `history` knows which are in force,
  and `relocation` finds their places again after a file was edited.
- `resolution` is the rule that says which reading holds, and `index` keeps its results.
- `session` holds all that for one editor. `editing` changes it, and `queue` chooses the next word.
- `learner` refits the model in another process, and `service` keeps it in step with the session.
- `server` takes the browser's `commands`, and answers with `pages`, a `card` and `listings`.
"""
