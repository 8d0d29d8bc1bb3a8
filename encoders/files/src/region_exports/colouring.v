Fixpoint total (squares : list square) : Z :=
  match squares with [] => 0 | s :: rest => weight s + total rest end.

(* Neither domino that begins on this square has a positive weight. *)
Definition is_light (s : square) : bool :=
  (weight s + weight (right_of s) <=? 0) && (weight s + weight (below s) <=? 0).

Lemma total_reordered : forall squares others,
  Permutation squares others -> total squares = total others.
Proof. induction 1; cbn [total]; lia. Qed.

(* The invariant: laying a domino never raises the total. *)
Lemma tiled_total : forall squares,
  tiled squares -> (forall s, In s squares -> is_light s = true) -> total squares <= 0.
Proof.
  induction 1 as [| s rest _ IH | s rest _ IH | squares others order _ IH]; intros light.
  1: apply Z.le_refl.
  3: rewrite <- (total_reordered _ _ order); eauto using Permutation_in.
  all: assert (total rest <= 0) by auto using in_cons.
  all: destruct (andb_prop _ _ (light s (in_eq _ _))) as [across down].
  all: apply Z.leb_le in across, down; cbn [total]; lia.
Qed.

Theorem no_tiling : ~ tiled board.
Proof.
  intros tiling. apply (tiled_total board tiling).
  - apply forallb_forall. vm_cast_no_check (eq_refl true).
  - vm_cast_no_check (eq_refl Gt).
Qed.

Print Assumptions no_tiling.
