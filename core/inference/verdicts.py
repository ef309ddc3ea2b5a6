"""What a test concludes. Sentences and figures read this, and never compare a p with anything."""

from typing import Literal

Verdict = Literal["higher", "lower", "unclear"]
