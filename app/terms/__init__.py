"""Standardization: the one rule that turns text into a term, for the builder and for lookup."""

from app.terms.policies import POLICY_VERSION, Policy, Term, standardize

__all__ = ["POLICY_VERSION", "Policy", "Term", "standardize"]
