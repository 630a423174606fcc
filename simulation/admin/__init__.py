from simulation.admin import simulations, studies, timing

__all__ = ["simulations", "studies", "timing"]
