Definition covered : list square :=
  flat_map (fun s => [s; right_of s]) horizontals ++ flat_map (fun s => [s; below s]) verticals.

Lemma tiled_covered : tiled covered.
Proof.
  unfold covered. generalize horizontals verticals. intros across down.
  induction across; [induction down |]; now constructor.
Qed.

(* Sorting the covered squares gives the board, so each is a permutation of the other. *)
Module ReadingOrder <: Orders.TotalLeBool.
  Definition t := square.
  Definition leb (a b : square) : bool := fst a * columns + snd a <=? fst b * columns + snd b.
  Lemma leb_total : forall a b, leb a b = true \/ leb b a = true.
  Proof. intros a b. unfold leb. rewrite !Z.leb_le. apply Z.le_ge_cases. Qed.
End ReadingOrder.
Module Reading := Mergesort.Sort ReadingOrder.

Theorem tiling : tiled board.
Proof.
  replace board with (Reading.sort covered) by (vm_cast_no_check (eq_refl board)).
  exact (reordered _ _ (Reading.Permuted_sort covered) tiled_covered).
Qed.

Print Assumptions tiling.
