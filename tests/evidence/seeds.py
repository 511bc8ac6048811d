"""Do the public cases and private seeds agree? python -m tests.evidence.seeds [HOW MANY]"""

import sys

from tests.evidence.verdicts import scores_of_all
from tests.tables import CORRECT, WRONG

if __name__ == "__main__":
    seeds = range(1, 1 + int(sys.argv[1] if sys.argv[1:] else 50))
    tried = [(entry, id) for entry in CORRECT + WRONG for id in entry.graded]
    found = scores_of_all([(entry.files, id) for entry, id in tried], seeds)
    differing = [
        (entry, id, row) for (entry, id), row in zip(tried, found, strict=True) if len({*row}) > 1
    ]
    for entry, id, (public, *private) in differing:
        others = {seed: n for seed, n in zip(seeds, private, strict=True) if n != public}
        print(f"{entry} {id}: {public} in public, but by seed {others}")
    print(f"{len(CORRECT + WRONG)} programs, {len(seeds)} seeds: {len(differing)} disagree")
    sys.exit(bool(differing))
