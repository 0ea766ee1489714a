export interface ResultTable {
  /** It also names the download. */
  id: string;
  title: string;
  relation: string;
  explanation: string;
  /** The columns that are shown to three decimals. A download has every digit. */
  rounded: string[];
}

/** Each becomes a tab. */
export const RESULT_TABLES: ResultTable[] = [
  {
    id: "consensus",
    title: "Consensus",
    relation: "crowd_truth",
    explanation: "Each item’s most probable label, and how sure that is.",
    rounded: ["confidence", "entropy"],
  },
  {
    id: "review",
    title: "Review queue",
    relation: "crowd_review",
    explanation: "The most doubtful items first, with a reliable worker to ask.",
    rounded: ["confidence"],
  },
  {
    id: "workers",
    title: "Workers",
    relation: "crowd_workers",
    explanation: "How often each worker is right, with a 95% interval.",
    rounded: ["accuracy", "accuracy_low", "accuracy_high", "weight", "gold_accuracy"],
  },
];
