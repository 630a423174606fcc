"""Django's settings. What a user may change comes from the environment: see docs/settings.md."""

import os
from datetime import timedelta
from pathlib import Path

from django.http.request import split_domain_port

from voxloom.site import environment, home

VOXLOOM_HOME = home.chosen_home()
VOXLOOM_CACHE_BYTES = int(environment.number("VOXLOOM_CACHE_GB", default=20) * 1e9)
VOXLOOM_PRIVATE_DATABASE = not os.environ.get("DATABASE_URL")
VOXLOOM_PREPARE_DATABASE = "voxloom.site.schema.prepare_database"
VOXLOOM_MEDIA = [Path(folder).resolve() for folder in os.environ.get("VOXLOOM_MEDIA", "").split(":") if folder]
VOXLOOM_MEDIA_ROOTS = "corpus.services.relinking.media_root_paths"
VOXLOOM_ENDPOINTS = [url.rstrip("/") for url in os.environ.get("VOXLOOM_ENDPOINTS", "").replace(",", " ").split()]
VOXLOOM_URL = environment.public_url()
VOXLOOM_PROXY = os.environ.get("VOXLOOM_PROXY") or "127.0.0.1"
VOXLOOM_HEARTBEAT_S = 2.0
VOXLOOM_SILENCE_S = 30.0

# Connections are kept, or an idle worker would open a new one each time it polls its queue.
_KEPT = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DATABASES = {"default": environment.database(os.environ.get("DATABASE_URL", ""), VOXLOOM_HOME) | _KEPT}

SECRET_KEY = os.environ.get("VOXLOOM_SECRET_KEY") or home.SecretKey(VOXLOOM_HOME)
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *filter(None, split_domain_port(VOXLOOM_URL.partition("//")[2])[:1]),
]
CSRF_TRUSTED_ORIGINS = [VOXLOOM_URL] if VOXLOOM_URL else []
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = VOXLOOM_URL.startswith("https:")
SECURE_SSL_HOST = VOXLOOM_URL.partition("//")[2] or None
SECURE_REDIRECT_EXEMPT = ["^health/$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT
# With no public address the site listens on loopback only, where there is no TLS to ask for.
SILENCED_SYSTEM_CHECKS = [] if VOXLOOM_URL else ["security.W004", "security.W008", "security.W012", "security.W016"]
ROOT_URLCONF = "voxloom.site.urls"
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "unfold",
    # The admin's pages are loaded with the URLs, which spares every command them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.staticfiles",
    "axes",
    "django_q",
    "pghistory",
    "pgtrigger",
    "rest_framework",
    "rest_framework.authtoken",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "voxloom.jobs",
    "corpus",
    "training",
    "augmentation",
    "simulation",
    "dashboard",
    "voxloom.site",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "pghistory.middleware.HistoryMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

# A message only wakes a worker, so it may be lost or repeated, and it has no time limit.
Q_CLUSTER = {
    "name": "voxloom",
    "orm": "default",
    "poll": 0.25,
    "retry": 60,
    "timeout": -1,
    "queue_limit": 1,
    "save_limit": -1,
    "ack_failures": True,
    "scheduler": False,
    "log_level": "CRITICAL",
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        f"rest_framework.authentication.{kind}Authentication" for kind in ("Token", "Session")
    ],
    "DEFAULT_PERMISSION_CLASSES": ["voxloom.jobs.api.access.MaySeeSomething"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "voxloom.jobs.api.conventions.WhateverIsAccepted",
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "voxloom.jobs.api.conventions.explain_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Voxloom",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": REST_FRAMEWORK["DEFAULT_PERMISSION_CLASSES"],
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {"django": {"handlers": ["errors"]}, "waitress.queue": {"level": "ERROR"}},
}

UNFOLD = {
    "SITE_TITLE": "Voxloom",
    "SITE_HEADER": "Voxloom",
    "SITE_SYMBOL": "graphic_eq",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}voxloom/icon.svg"}],
    "SITE_URL": None,
    "DASHBOARD_CALLBACK": "voxloom.site.navigation.home",
    "SIDEBAR": {"navigation": "voxloom.site.navigation.sidebar"},
}
