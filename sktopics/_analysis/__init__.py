"""A fitted model together with its documents: shares, groups, typical documents and refits."""
