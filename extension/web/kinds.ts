// What the page shows for each kind of answer.

export interface ResultTable {
  /** It also names the download. */
  id: string;
  title: string;
  relation: string;
  explanation: string;
  /** The columns that are shown to three decimals. A download has every digit. */
  rounded: string[];
}

export interface Kind {
  title: string;
  /** The columns of an answer. Each gets a list. */
  roles: string[];
  /** Each becomes a tab. */
  tables: ResultTable[];
}

const WORKERS: ResultTable = {
  id: "workers",
  title: "Workers",
  relation: "crowd_workers",
  explanation: "How often each worker is right, with a 95% interval.",
  rounded: ["accuracy", "accuracy_low", "accuracy_high", "weight", "gold_accuracy"],
};

function tablesOf(relation: string, explanation: string, rounded: string[]): ResultTable[] {
  return [
    { id: "consensus", title: "Consensus", relation, explanation, rounded },
    { ...WORKERS, explanation: "Each worker’s votes, weight and flag." },
    {
      id: "measures",
      title: "Measures",
      relation: "crowd_measures",
      explanation: "How each worker differs from the others, with 95% intervals.",
      rounded: ["value", "low", "high"],
    },
  ];
}

export const KINDS: Record<string, Kind> = {
  classes: {
    title: "One class",
    roles: ["label"],
    tables: [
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
      WORKERS,
    ],
  },
  ratings: {
    title: "A rating or a number",
    roles: ["value"],
    tables: tablesOf(
      "crowd_ratings",
      "Each item’s value, and where more raters of this kind would land.",
      ["value", "low", "high", "mean", "median"],
    ),
  },
  comparisons: {
    title: "The better of two",
    roles: ["left", "right", "winner"],
    tables: tablesOf(
      "crowd_ranking",
      "The contenders, best first, with the range of their score and rank.",
      ["score", "low", "high"],
    ),
  },
  tags: {
    title: "Several tags",
    roles: ["label"],
    tables: tablesOf("crowd_tags", "Whether each item has each tag.", ["probability"]),
  },
  spans: {
    title: "Spans of a text",
    roles: ["start", "end", "label"],
    tables: tablesOf("crowd_spans", "The spans that the workers agree on.", ["confidence"]),
  },
  boxes: {
    title: "Boxes in an image",
    roles: ["x", "y", "width", "height", "label"],
    tables: tablesOf("crowd_boxes", "The boxes that the workers agree on.", ["confidence"]),
  },
  text: {
    title: "A transcript or other text",
    roles: ["text"],
    tables: tablesOf("crowd_text", "Each item’s text, and how much of the vote backs it.", [
      "support",
    ]),
  },
};

/** The kind under these options. */
export function kindOf(options: Record<string, unknown>): Kind {
  return KINDS[String(options.kind ?? "classes")];
}
