import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.comparison
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models

import corpus.models.searching

FILL = r"""
    SET CONSTRAINTS ALL IMMEDIATE;
    UPDATE corpus_segment SET corpus_id = recording.corpus_id
    FROM corpus_recording recording WHERE recording.id = recording_id;
    UPDATE corpus_segmentevent SET is_edited = segment.is_edited FROM corpus_segment segment WHERE segment.id = pgh_obj_id;
    UPDATE corpus_recording SET name = coalesce(nullif(trim(BOTH '._' FROM left(
        regexp_replace(regexp_replace(path, '^.*/|\.[^./]*$', '', 'g'), '[^[:alnum:]_.-]+', '_', 'g'), 50)), ''), 'recording');
    UPDATE corpus_recording later SET name = name || '-' || left(checksum, 8)
    WHERE id > (SELECT min(id) FROM corpus_recording WHERE (corpus_id, name) = (later.corpus_id, later.name));
"""
TALLY = """
    INSERT INTO corpus_tally (corpus_id, speaker_id, segments, samples)
    SELECT corpus_id, speaker_id, count(*), sum("end" - start) FROM corpus_segment
    WHERE NOT is_superseded AND (verdict = 'accepted' OR (verdict = '' AND kept)) GROUP BY 1, 2
"""


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0001_initial"),
        ("jobs", "0002_run_pid"),
        ("pghistory", "0007_auto_20250421_0444"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CorpusEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("licence", models.TextField(blank=True, help_text="Whatever is made from this corpus inherits it.")),
                ("source", models.TextField(blank=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Cut",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "split",
                    models.CharField(choices=[("train", "train"), ("dev", "dev"), ("test", "test")], max_length=5),
                ),
                ("name", models.TextField()),
                ("conversation", models.TextField()),
                ("offset", models.PositiveBigIntegerField(help_text="On the conversation's clock.")),
                ("length", models.PositiveBigIntegerField()),
                ("language", models.CharField(max_length=35)),
                (
                    "tracks",
                    models.JSONField(help_text="For each: recording, start, end, offset, gain in dB and speed."),
                ),
                ("supervisions", models.JSONField()),
                ("segments", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField())),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("version", models.PositiveIntegerField()),
                (
                    "digest",
                    models.CharField(help_text="Of its checksums, spans, texts, speakers and splits.", max_length=64),
                ),
                (
                    "fingerprint",
                    models.CharField(
                        help_text="Of all that is stored, to tell a repeat from a version.", max_length=64
                    ),
                ),
                ("recipe", models.JSONField()),
                (
                    "report",
                    models.JSONField(help_text="Its splits, what its rules did, and what to know before using it."),
                ),
                ("is_benchmark", models.BooleanField(default=False, verbose_name="benchmark")),
                (
                    "test_is_machine_chosen",
                    models.BooleanField(
                        default=False,
                        help_text="Its test split has unreviewed aligned segments.",
                        verbose_name="test chosen by a recogniser",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("name", "-version"),
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("filters", models.JSONField(default=dict)),
                ("population", models.PositiveBigIntegerField(help_text="How many it was drawn from.")),
                ("segments", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField())),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="SessionEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("title", models.TextField(blank=True)),
                ("date", models.DateField(blank=True, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("segments", models.BigIntegerField()),
                ("samples", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="TurnEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[],
            options={
                "ordering": ("-created_at", "-id"),
                "proxy": True,
                "default_permissions": ("view",),
                "indexes": [],
                "constraints": [],
            },
            bases=("pghistory.context",),
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="segment",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="speaker",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="speaker",
            name="delete_delete",
        ),
        migrations.RemoveIndex(
            model_name="segment",
            name="segment_in_order",
        ),
        migrations.AddField(
            model_name="recording",
            name="channels",
            field=models.PositiveSmallIntegerField(default=1, help_text="How many the source has."),
        ),
        migrations.AddField(
            model_name="recording",
            name="name",
            field=models.TextField(
                db_index=True, default="", help_text="What exports call it. The channels of one file share it."
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="segment",
            name="age_max",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="segment",
            name="age_min",
            field=models.PositiveSmallIntegerField(blank=True, help_text="Where it is not its speaker's.", null=True),
        ),
        migrations.AddField(
            model_name="segment",
            name="attributes",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="segment",
            name="corpus",
            field=models.ForeignKey(
                null=True,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="segments",
                to="corpus.corpus",
            ),
        ),
        migrations.AddField(
            model_name="segment",
            name="gender",
            field=models.TextField(blank=True, help_text="For a segment whose speaker is not known."),
        ),
        migrations.AddField(
            model_name="segment",
            name="source_key",
            field=models.CharField(
                blank=True, help_text="A digest of the row that it was ingested from.", max_length=32
            ),
        ),
        migrations.AddField(
            model_name="segment",
            name="source_split",
            field=models.CharField(blank=True, help_text="Its split in the corpus that it came from.", max_length=5),
        ),
        migrations.AddField(
            model_name="segment",
            name="version",
            field=models.PositiveIntegerField(default=1, help_text="Raised each time that it is changed or judged."),
        ),
        migrations.AddField(
            model_name="speaker",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="merged",
                to="corpus.speaker",
            ),
        ),
        migrations.AddField(
            model_name="speakerevent",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="corpus.speaker",
            ),
        ),
        migrations.AddField(
            model_name="segmentevent",
            name="is_edited",
            field=models.BooleanField(default=False, verbose_name="edited"),
        ),
        migrations.AddField(
            model_name="segmentevent",
            name="is_superseded",
            field=models.BooleanField(default=False, verbose_name="superseded"),
        ),
        migrations.AddField(
            model_name="speaker",
            name="consent_note",
            field=models.TextField(blank=True, help_text="When and how consent was given or withdrawn."),
        ),
        migrations.AddField(
            model_name="speaker",
            name="imported",
            field=models.JSONField(blank=True, default=dict, help_text="What a speakers CSV last said."),
        ),
        migrations.AddField(
            model_name="speaker",
            name="is_confirmed",
            field=models.BooleanField(
                default=False, help_text="A person has settled who this is.", verbose_name="confirmed"
            ),
        ),
        migrations.AddField(
            model_name="speakerevent",
            name="consent_note",
            field=models.TextField(blank=True, help_text="When and how consent was given or withdrawn."),
        ),
        migrations.AddField(
            model_name="speakerevent",
            name="is_confirmed",
            field=models.BooleanField(
                default=False, help_text="A person has settled who this is.", verbose_name="confirmed"
            ),
        ),
        migrations.AlterField(
            model_name="segment",
            name="recording",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="segments",
                to="corpus.recording",
            ),
        ),
        migrations.AlterField(
            model_name="segment",
            name="speaker",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="segments",
                to="corpus.speaker",
            ),
        ),
        migrations.RunSQL(FILL),
        migrations.AlterField(
            model_name="segment",
            name="corpus",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="segments",
                to="corpus.corpus",
            ),
        ),
        migrations.AddField(
            model_name="segment",
            name="words",
            field=models.GeneratedField(
                db_persist=True,
                expression=corpus.models.searching.Words("text"),
                output_field=django.contrib.postgres.search.SearchVectorField(),
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="words",
            field=models.GeneratedField(
                db_persist=True,
                expression=corpus.models.searching.Words(
                    django.db.models.functions.text.Concat(
                        "name", models.Value(" "), "title", output_field=models.TextField()
                    )
                ),
                output_field=django.contrib.postgres.search.SearchVectorField(),
            ),
        ),
        migrations.AddField(
            model_name="speaker",
            name="words",
            field=models.GeneratedField(
                db_persist=True,
                expression=corpus.models.searching.Words("name"),
                output_field=django.contrib.postgres.search.SearchVectorField(),
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="words",
            field=models.GeneratedField(
                db_persist=True,
                expression=corpus.models.searching.Words("text"),
                output_field=django.contrib.postgres.search.SearchVectorField(),
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["recording", "start", "id"], name="segment_in_order"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["corpus", "id"], name="segment_by_corpus"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["speaker", "id"], name="segment_by_speaker"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                models.F("corpus"),
                django.db.models.functions.comparison.Coalesce("cer", -1.0),
                models.F("id"),
                name="segment_to_review",
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=django.contrib.postgres.indexes.GinIndex(fields=["words"], name="segment_by_word"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                django.db.models.expressions.CombinedExpression(models.F("end"), "-", models.F("start")),
                models.F("id"),
                name="segment_by_length",
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                django.db.models.functions.comparison.Coalesce("cer", -1.0), models.F("id"), name="segment_by_cer"
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(django.db.models.functions.comparison.Coalesce("wer", -1.0), name="segment_by_wer"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["verdict", "kept"], name="segment_by_status"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                condition=models.Q(("reason", ""), _negated=True), fields=["reason"], name="segment_by_reason"
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(condition=models.Q(("is_superseded", True)), fields=["id"], name="segment_superseded"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["origin", "id"], name="segment_by_origin"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                condition=models.Q(("source_split", ""), _negated=True),
                fields=["source_split", "id"],
                name="segment_by_split",
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(condition=models.Q(("is_edited", True)), fields=["id"], name="segment_edited"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                condition=models.Q(("gender", ""), _negated=True), fields=["gender"], name="segment_by_gender"
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                condition=models.Q(("age_min__isnull", False)), fields=["age_min"], name="segment_by_age"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=django.contrib.postgres.indexes.GinIndex(fields=["words"], name="session_by_word"),
        ),
        migrations.AddIndex(
            model_name="speaker",
            index=django.contrib.postgres.indexes.GinIndex(fields=["words"], name="speaker_by_word"),
        ),
        migrations.AddIndex(
            model_name="speaker",
            index=models.Index(fields=["name", "id"], name="speaker_by_name"),
        ),
        migrations.AddIndex(
            model_name="speaker",
            index=models.Index(
                condition=models.Q(("consent_withdrawn", True), ("consents_to_training", False), _connector="OR"),
                fields=["id"],
                name="speaker_without_consent",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=django.contrib.postgres.indexes.GinIndex(fields=["words"], name="turn_by_word"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="corpus",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."licence" IS DISTINCT FROM (NEW."licence") OR OLD."source" IS DISTINCT FROM (NEW."source"))',
                    func='INSERT INTO "corpus_corpusevent" ("licence", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "source") VALUES (OLD."licence", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."source"); RETURN NULL;',
                    hash="531f8e674115c1af185cc9a8103010c35e311991",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_bb08d",
                    table="corpus_corpus",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="segment",
            trigger=pgtrigger.compiler.Trigger(
                name="raise_version",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."end" IS DISTINCT FROM (NEW."end") OR OLD."is_superseded" IS DISTINCT FROM (NEW."is_superseded") OR OLD."speaker_id" IS DISTINCT FROM (NEW."speaker_id") OR OLD."start" IS DISTINCT FROM (NEW."start") OR OLD."text" IS DISTINCT FROM (NEW."text") OR OLD."verdict" IS DISTINCT FROM (NEW."verdict"))',
                    func="NEW.version = OLD.version + 1; RETURN NEW;",
                    hash="22c87d8ce2a2998de54ed53d17ea12c31c295543",
                    operation="UPDATE",
                    pgid="pgtrigger_raise_version_17907",
                    table="corpus_segment",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="segment",
            trigger=pgtrigger.compiler.Trigger(
                name="tally_inserts",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='\n    INSERT INTO corpus_tally (corpus_id, speaker_id, segments, samples)\n    SELECT corpus_id, speaker_id, sum(sign), sum(sign * ("end" - start)) FROM (SELECT 1 AS sign, corpus_id, speaker_id, start, "end", is_superseded, verdict, kept FROM new_rows) changed\n    WHERE NOT is_superseded AND (verdict = \'accepted\' OR (verdict = \'\' AND kept))\n    GROUP BY 1, 2 HAVING sum(sign) <> 0 OR sum(sign * ("end" - start)) <> 0;\n    RETURN NULL;\n',
                    hash="9b37422ea8186c36c38dd5bf9ea5d7077e826f54",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_tally_inserts_0dfc5",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="corpus_segment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="segment",
            trigger=pgtrigger.compiler.Trigger(
                name="tally_updates",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='\n    INSERT INTO corpus_tally (corpus_id, speaker_id, segments, samples)\n    SELECT corpus_id, speaker_id, sum(sign), sum(sign * ("end" - start)) FROM (SELECT 1 AS sign, corpus_id, speaker_id, start, "end", is_superseded, verdict, kept FROM new_rows UNION ALL SELECT -1 AS sign, corpus_id, speaker_id, start, "end", is_superseded, verdict, kept FROM old_rows) changed\n    WHERE NOT is_superseded AND (verdict = \'accepted\' OR (verdict = \'\' AND kept))\n    GROUP BY 1, 2 HAVING sum(sign) <> 0 OR sum(sign * ("end" - start)) <> 0;\n    RETURN NULL;\n',
                    hash="2a7101b2ffa6377f3813d8c2fe1825b94108fd46",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_tally_updates_458ce",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="corpus_segment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="segment",
            trigger=pgtrigger.compiler.Trigger(
                name="tally_deletes",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='\n    INSERT INTO corpus_tally (corpus_id, speaker_id, segments, samples)\n    SELECT corpus_id, speaker_id, sum(sign), sum(sign * ("end" - start)) FROM (SELECT -1 AS sign, corpus_id, speaker_id, start, "end", is_superseded, verdict, kept FROM old_rows) changed\n    WHERE NOT is_superseded AND (verdict = \'accepted\' OR (verdict = \'\' AND kept))\n    GROUP BY 1, 2 HAVING sum(sign) <> 0 OR sum(sign * ("end" - start)) <> 0;\n    RETURN NULL;\n',
                    hash="6cb7d2abcd119b7d66d6b9eb8a7cce4d5227e15a",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_tally_deletes_346bf",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="corpus_segment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="segment",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."end" IS DISTINCT FROM (NEW."end") OR OLD."speaker_id" IS DISTINCT FROM (NEW."speaker_id") OR OLD."start" IS DISTINCT FROM (NEW."start") OR OLD."text" IS DISTINCT FROM (NEW."text") OR OLD."verdict" IS DISTINCT FROM (NEW."verdict") OR (OLD."is_superseded" IS DISTINCT FROM (NEW."is_superseded") AND (OLD."is_edited" OR NEW."is_edited")))',
                    func='INSERT INTO "corpus_segmentevent" ("end", "is_edited", "is_superseded", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "speaker_id", "start", "text", "verdict") VALUES (OLD."end", OLD."is_edited", OLD."is_superseded", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."speaker_id", OLD."start", OLD."text", OLD."verdict"); RETURN NULL;',
                    hash="fc24a8466eb7b6dada3be7fe8b536cc79ada9b65",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_1c98b",
                    table="corpus_segment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="segment",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (NEW."is_edited")',
                    func='INSERT INTO "corpus_segmentevent" ("end", "is_edited", "is_superseded", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "speaker_id", "start", "text", "verdict") VALUES (NEW."end", NEW."is_edited", NEW."is_superseded", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."speaker_id", NEW."start", NEW."text", NEW."verdict"); RETURN NULL;',
                    hash="6724829a2ca639e0480c6c212f28bc22ef72c091",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_48033",
                    table="corpus_segment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="session",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."date" IS DISTINCT FROM (NEW."date") OR OLD."title" IS DISTINCT FROM (NEW."title"))',
                    func='INSERT INTO "corpus_sessionevent" ("date", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "title") VALUES (OLD."date", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."title"); RETURN NULL;',
                    hash="7a78d448d3ce12d162b90f6c6f95ee8e29b733f6",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_46eae",
                    table="corpus_session",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="speaker",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."accent" IS DISTINCT FROM (NEW."accent") OR OLD."age_max" IS DISTINCT FROM (NEW."age_max") OR OLD."age_min" IS DISTINCT FROM (NEW."age_min") OR OLD."aliases" IS DISTINCT FROM (NEW."aliases") OR OLD."attributes" IS DISTINCT FROM (NEW."attributes") OR OLD."birth_year" IS DISTINCT FROM (NEW."birth_year") OR OLD."candidates" IS DISTINCT FROM (NEW."candidates") OR OLD."consent_note" IS DISTINCT FROM (NEW."consent_note") OR OLD."consent_withdrawn" IS DISTINCT FROM (NEW."consent_withdrawn") OR OLD."consents_to_cloning" IS DISTINCT FROM (NEW."consents_to_cloning") OR OLD."consents_to_training" IS DISTINCT FROM (NEW."consents_to_training") OR OLD."corpus_id" IS DISTINCT FROM (NEW."corpus_id") OR OLD."flag" IS DISTINCT FROM (NEW."flag") OR OLD."gender" IS DISTINCT FROM (NEW."gender") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."is_confirmed" IS DISTINCT FROM (NEW."is_confirmed") OR OLD."merged_into_id" IS DISTINCT FROM (NEW."merged_into_id") OR OLD."name" IS DISTINCT FROM (NEW."name") OR OLD."source_id" IS DISTINCT FROM (NEW."source_id"))',
                    func='INSERT INTO "corpus_speakerevent" ("accent", "age_max", "age_min", "aliases", "attributes", "birth_year", "candidates", "consent_note", "consent_withdrawn", "consents_to_cloning", "consents_to_training", "corpus_id", "flag", "gender", "id", "is_confirmed", "merged_into_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "source_id") VALUES (OLD."accent", OLD."age_max", OLD."age_min", OLD."aliases", OLD."attributes", OLD."birth_year", OLD."candidates", OLD."consent_note", OLD."consent_withdrawn", OLD."consents_to_cloning", OLD."consents_to_training", OLD."corpus_id", OLD."flag", OLD."gender", OLD."id", OLD."is_confirmed", OLD."merged_into_id", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."source_id"); RETURN NULL;',
                    hash="db91214913e8abe1fc7999b820350aa9e660e8e6",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_0a852",
                    table="corpus_speaker",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="speaker",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "corpus_speakerevent" ("accent", "age_max", "age_min", "aliases", "attributes", "birth_year", "candidates", "consent_note", "consent_withdrawn", "consents_to_cloning", "consents_to_training", "corpus_id", "flag", "gender", "id", "is_confirmed", "merged_into_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "source_id") VALUES (OLD."accent", OLD."age_max", OLD."age_min", OLD."aliases", OLD."attributes", OLD."birth_year", OLD."candidates", OLD."consent_note", OLD."consent_withdrawn", OLD."consents_to_cloning", OLD."consents_to_training", OLD."corpus_id", OLD."flag", OLD."gender", OLD."id", OLD."is_confirmed", OLD."merged_into_id", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."source_id"); RETURN NULL;',
                    hash="9ccc82d5a278ca1cba8551198815728771a8d22d",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_12bb5",
                    table="corpus_speaker",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="turn",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."speaker_id" IS DISTINCT FROM (NEW."speaker_id"))',
                    func='INSERT INTO "corpus_turnevent" ("pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "speaker_id") VALUES (_pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."speaker_id"); RETURN NULL;',
                    hash="8b533da671feb2ce07e0f55614d9baa1500c8749",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_5f033",
                    table="corpus_turn",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.UniqueConstraint(
                fields=("corpus", "name", "channel"), name="recording_named_once", nulls_distinct=False
            ),
        ),
        migrations.AddConstraint(
            model_name="speaker",
            constraint=models.CheckConstraint(
                condition=models.Q(("merged_into", models.F("id")), _negated=True), name="speaker_merges_into_another"
            ),
        ),
        migrations.AddField(
            model_name="corpusevent",
            name="pgh_context",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="pghistory.context",
            ),
        ),
        migrations.AddField(
            model_name="corpusevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="corpus.corpus",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="corpora",
            field=models.ManyToManyField(related_name="datasets", to="corpus.corpus"),
        ),
        migrations.AddField(
            model_name="dataset",
            name="run",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="datasets",
                to="jobs.run",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="speakers",
            field=models.ManyToManyField(
                help_text="With those it was derived from.", related_name="datasets", to="corpus.speaker"
            ),
        ),
        migrations.AddField(
            model_name="cut",
            name="dataset",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="cuts", to="corpus.dataset"
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="drawn_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="sessionevent",
            name="pgh_context",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="pghistory.context",
            ),
        ),
        migrations.AddField(
            model_name="sessionevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="corpus.session",
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="tallies", to="corpus.corpus"
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="speaker",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="tallies", to="corpus.speaker"
            ),
        ),
        migrations.AddField(
            model_name="turnevent",
            name="pgh_context",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="pghistory.context",
            ),
        ),
        migrations.AddField(
            model_name="turnevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="corpus.turn",
            ),
        ),
        migrations.AddField(
            model_name="turnevent",
            name="speaker",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="corpus.speaker",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(fields=("name", "version"), name="dataset_once"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dataset",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="9d1714ec59bc039b4e4fd46200d26de5474719bf",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_d30f2",
                    table="corpus_dataset",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="cut",
            index=models.Index(models.F("dataset"), models.F("split"), models.F("id"), name="cut_in_order"),
        ),
        migrations.AddIndex(
            model_name="cut",
            index=django.contrib.postgres.indexes.GinIndex(fields=["segments"], name="cut_by_segment"),
        ),
        migrations.AddConstraint(
            model_name="cut",
            constraint=models.CheckConstraint(
                condition=models.Q(("split__in", ("train", "dev", "test"))), name="cut_split_is_known"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="cut",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="f26591bf4d2919242639640dcd7fa01e61bc8bc7",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_36e3c",
                    table="corpus_cut",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.RunSQL(TALLY),
        migrations.RunSQL("CREATE INDEX change_by_time ON pghistory_context (created_at, id)"),
    ]
