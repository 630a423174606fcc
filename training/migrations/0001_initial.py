import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0002_curation_and_datasets"),
        ("jobs", "0002_run_pid"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("folder_name", models.TextField(help_text="Under models/ in the data home.", unique=True)),
                ("engine", models.CharField(max_length=10)),
                ("base", models.TextField(help_text="The model that it started from.")),
                (
                    "trained_on",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=64),
                        help_text="The digests of its dataset and its ancestors'.",
                    ),
                ),
                ("recipe", models.JSONField()),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the recipe and the cuts, to tell a resumption from a change.", max_length=64
                    ),
                ),
                ("report", models.JSONField(blank=True, help_text="Empty until it is finished.", null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="trained_models", to="corpus.dataset"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="children",
                        to="training.trainedmodel",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="trained_models", to="jobs.run"
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("system", models.TextField(help_text="A model's name, or that of a file of hypotheses.")),
                (
                    "decoder",
                    models.TextField(
                        help_text="All that decides the hypotheses: the weights, the precision and the language."
                    ),
                ),
                ("split", models.CharField(max_length=5)),
                (
                    "data_digest",
                    models.CharField(
                        help_text="Of the cuts that were scored. Two datasets may share it.", max_length=64
                    ),
                ),
                ("normaliser", models.CharField(max_length=30)),
                ("counts_spaces", models.BooleanField(verbose_name="CER counts spaces")),
                ("report", models.JSONField(blank=True, help_text="Empty until it is finished.", null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="evaluations", to="corpus.dataset"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="evaluations", to="jobs.run"
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="training.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Hypothesis",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("cut_digest", models.CharField(max_length=64)),
                (
                    "said",
                    models.JSONField(help_text="For each part: text, speaker, start and end, as the system gave them."),
                ),
                ("counts", models.JSONField(help_text="By metric: substitutions, deletions, insertions and length.")),
                ("errors", models.PositiveIntegerField(verbose_name="word errors")),
                (
                    "spelling_errors",
                    models.PositiveIntegerField(help_text="Those that are only a matter of numerals or spacing."),
                ),
                (
                    "seconds",
                    models.FloatField(blank=True, help_text="Its share of the time that its batch took.", null=True),
                ),
                (
                    "cut",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="hypotheses", to="corpus.cut"
                    ),
                ),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hypotheses",
                        to="training.evaluation",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "hypotheses",
                "ordering": ("id",),
                "indexes": [models.Index(fields=["errors", "id"], name="hypothesis_by_errors")],
                "constraints": [models.UniqueConstraint(fields=("evaluation", "cut"), name="hypothesis_once")],
            },
        ),
        migrations.CreateModel(
            name="Point",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.PositiveIntegerField()),
                ("loss", models.FloatField(blank=True, null=True)),
                ("learning_rate", models.FloatField(blank=True, null=True)),
                ("dev_error", models.FloatField(blank=True, null=True)),
                (
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="points",
                        to="training.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ("model_id", "step"),
                "constraints": [models.UniqueConstraint(fields=("model", "step"), name="point_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                fields=("decoder", "dataset", "split", "data_digest", "normaliser", "counts_spaces"),
                name="evaluation_once",
            ),
        ),
    ]
