from corpus.api import datasets, records, reviews, segments

ROUTES = {
    "corpora": records.Corpora,
    "speakers": records.Speakers,
    "sessions": records.Sessions,
    "recordings": records.Recordings,
    "turns": records.Turns,
    "alignments": records.Alignments,
    "segments": segments.Segments,
    "samples": reviews.Samples,
    "changes": reviews.Changes,
    "datasets": datasets.Datasets,
    "cuts": datasets.Cuts,
}
