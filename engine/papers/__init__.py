"""The papers' tables, rerun. An experiment is a function from a Workspace to its tables."""

# The name that `genepipe reproduce` takes, and the module and function behind it.
EXPERIMENTS = {
    "chang-2": ("chang", "kuo_system"),
    "chang-4": ("chang", "huang_system"),
    "chang-5": ("chang", "feature_sets"),
    "chang-6": ("chang", "post_processing"),
    "chang-7": ("chang", "transitions"),
    "chang-8": ("chang", "directions"),
    "chang-9": ("chang", "unions"),
    "chang-induction": ("chang", "induction"),
    "chang-convergence": ("convergence", "convergence"),
    "chang-best": ("chang_best", "best_systems"),
    "sullivan-2.3.1a": ("sullivan", "best_set"),
    "sullivan-2.3.1b": ("sullivan", "baseline"),
    "sullivan-2.3.1": ("sullivan", "ablation"),
    "sullivan-improvements": ("sullivan", "improvements"),
    "sullivan-3.1": ("parsing", "speed"),
    "sullivan-3.3a": ("parsing", "short_sentences"),
    "sullivan-3.3b": ("parsing", "all_sentences"),
    "sullivan-4": ("parsing", "combination"),
}
