"""Generate SAT benchmark families, compare solvers and check clausal proofs.

>>> import toughnut
>>> toughnut.certify("mchess:8").verified
True
>>> toughnut.count("domino:8x8")
12988816
"""

from ._audit import Audit, CnfAudit, audit
from ._campaigns import Report, bench, curate, report
from ._certify import Certificate, certify
from ._check import Verdict, check
from ._constraints import Constraints, constraints
from ._families import expand
from ._native import VERSION as _VERSION
from ._native import Error
from ._optimise import Optimum, optimise
from ._puzzles import Board, Formula, count, encode
from ._records import records

__all__ = [
    "Audit",
    "Board",
    "Certificate",
    "CnfAudit",
    "Constraints",
    "Error",
    "Formula",
    "Optimum",
    "Report",
    "Verdict",
    "audit",
    "bench",
    "certify",
    "check",
    "constraints",
    "count",
    "curate",
    "encode",
    "expand",
    "optimise",
    "records",
    "report",
]

__version__ = _VERSION
