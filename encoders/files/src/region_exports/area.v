(* With one colour for all squares, the invariant is that their number is even. *)
Lemma tiled_even : forall squares, tiled squares -> Nat.even (length squares) = true.
Proof.
  induction 1 as [| | | squares others order _ IH]; try easy.
  now rewrite <- (Permutation_length order).
Qed.

Theorem no_tiling : ~ tiled board.
Proof. intros tiling. apply tiled_even in tiling. revert tiling. vm_compute. discriminate. Qed.

Print Assumptions no_tiling.
