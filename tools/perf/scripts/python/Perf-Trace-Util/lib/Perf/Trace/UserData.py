# SPDX-License-Identifier: GPL-2.0
"""User data as the root frames of stacks."""

import sys
from typing import Any, Dict, List


class RootFrames:
    def __init__(self, options: List[str]) -> None:
        """Each of the options is a name, or several with commas between them."""
        self.names = [name.strip() for name in ",".join(options).split(",") if name.strip()]
        self.unseen = set(self.names)

    def of_sample(self, sample: Dict[str, Any]) -> List[str]:
        """A frame NAME=VALUE for each name, outermost first."""
        texts = sample.get("user_data_text", {})
        self.unseen.difference_update(texts)
        absent = "[null]" if texts else "[not recorded]"
        return [f"{name}={texts.get(name, absent)}" for name in self.names]

    def check_seen(self) -> None:
        """Refuse a mistyped name. Labels are known only once all samples were seen."""
        if self.unseen:
            sys.exit(f"No sample has user data named {', '.join(sorted(self.unseen))}.")
