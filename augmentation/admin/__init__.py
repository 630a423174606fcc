from augmentation.admin import prompts, results, utterances

__all__ = ["prompts", "results", "utterances"]
