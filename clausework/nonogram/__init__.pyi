from . import textbook as textbook
from .deduction import Deduction as Deduction
from .deduction import deduce as deduce
from .deduction import solve_line as solve_line
from .designer import Design as Design
from .designer import design as design
