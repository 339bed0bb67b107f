"""Which of many measured features really differ? Local false discovery rates and bits of evidence.

`stats` takes test results, `compare` a table of measurements and `counts` 2x2 tables. Each gives a
`Report`, and takes the keywords in `Options`.

>>> import mdl_fdr
>>> report = mdl_fdr.stats(t=[-0.48, 1.1, -5.1, 0.3, 4.2, -0.9, 0.05, 3.8], df=117)
>>> report.summary.discoveries
3
"""

from ._compare import compare
from ._native import VERSION
from ._options import Options
from ._report import Figure, Report
from ._stats import counts, stats
from ._summary import Summary

__version__ = VERSION
__all__ = ["Figure", "Options", "Report", "Summary", "compare", "counts", "stats"]
