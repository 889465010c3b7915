"""The lessons as files: finding, copying, running and checking them."""

import sys

# nbformat imports jsonschema, which spends a second on this optional parser. Notebooks never need it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
