; The domain of domino tilings, in STRIPS. A planner reads it with a problem: pyperplan DOMAIN PROBLEM
(define (domain dominoes)
  (:requirements :strips :typing)
  (:types square)
  (:predicates
    (adjacent ?a - square ?b - square)
    (bare ?a - square)
    (covered ?a - square))
  (:action lay
    :parameters (?a - square ?b - square)
    :precondition (and (adjacent ?a ?b) (bare ?a) (bare ?b))
    :effect (and (covered ?a) (covered ?b) (not (bare ?a)) (not (bare ?b)))))
