Definition same (s t : square) : bool := (fst s =? fst t) && (snd s =? snd t).
Definition among (squares : list square) (s : square) : bool := existsb (same s) squares.

Fixpoint count_from (first : Z) (length : nat) : list Z :=
  match length with O => [] | S rest => first :: count_from (first + 1) rest end.
Definition up_to (last : Z) : list Z := count_from 1 (Z.to_nat last).

Definition board : list square :=
  filter (fun s => negb (among removed s)) (list_prod (up_to rows) (up_to columns)).

(* A list of squares is tiled if, in some order, it falls into dominoes. *)
Inductive tiled : list square -> Prop :=
| no_squares : tiled []
| horizontal : forall s rest, tiled rest -> tiled (s :: right_of s :: rest)
| vertical : forall s rest, tiled rest -> tiled (s :: below s :: rest)
| reordered : forall squares others, Permutation squares others -> tiled squares -> tiled others.
