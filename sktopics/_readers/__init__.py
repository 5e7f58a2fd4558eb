"""Read documents from the files that people keep them in.

Every format is read as a table: a generator of `Row`s, the first of which holds the columns' names.

- `read` has the entry points. It chooses the columns (`columns`), and turns their cells into texts
  (`cells`), dates (`dates`) and numbers (`numbers`).
- `formats` tells a file's format and starts its reader: `delimited`, `workbook`, `records` (JSON),
  `parquet`, `plain`, `folders`, `mail` or `subtitles`.
- A CSV file or a sheet does not mark its header, so `headers` finds it, `first_row` checks it, and
  `body` checks the rows below it.
- `source` holds the path and the caller's options, decodes lines, and words the errors.

Where a file can be read in two ways, no reader picks one silently. It raises a `ValueError` that
names the option which settles the matter.
"""

from sktopics._readers.names import name_key
from sktopics._readers.read import Documents, iter_documents, read_column_names, read_documents

__all__ = ["Documents", "iter_documents", "name_key", "read_column_names", "read_documents"]
