"""The fields that name a PostgreSQL database, and the address that they make."""

from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.canvas.parts import label, row
from app.desktop.forms import add_row, choice, form, password_field
from app.desktop.path_fields import ask_file
from app.desktop.widgets import button

_TLS = (
    ("If the server offers it", ""),
    ("Required", "require"),
    ("Required; check the certificate", "verify-ca"),
    ("Required; check certificate and host", "verify-full"),
    ("Off", "disable"),
)


class ServerFields(QWidget):
    def __init__(self, location: str = "") -> None:
        super().__init__()
        self.host = QLineEdit(placeholderText="A host name, or paste a postgresql:// address")
        self.port, self.database, self.login = QLineEdit(placeholderText="5432"), QLineEdit(), QLineEdit()
        self.password, self.tls = password_field(), choice(*_TLS)
        self.certificate = QLineEdit(placeholderText="The authority’s file, if it is checked")
        self.port.setFixedWidth(72)
        for name, field in (("Host", self.host), ("Port", self.port), ("Certificate", self.certificate)):
            field.setAccessibleName(name)
        # Options of the address that have no field here pass through unchanged.
        self._options: dict[str, str] = {}
        layout = form(self)
        add_row(layout, "Host", row(self.host, label("Port"), self.port))
        add_row(layout, "Database", self.database)
        add_row(layout, "Login", self.login)
        add_row(layout, "Password", self.password)
        add_row(layout, "Encryption", self.tls)
        add_row(layout, "Certificate", row(self.certificate, button("Choose…", self._ask_certificate)))
        self.host.editingFinished.connect(self._take_pasted)
        self._fill(location)

    def location(self) -> str:
        """Never holds the password."""
        self._take_pasted()
        host, port = self.host.text().strip(), self.port.text().strip()
        options = self._options | {
            "sslmode": self.tls.currentData(),
            "sslrootcert": self.certificate.text().strip(),
        }
        query = urlencode({name: value for name, value in options.items() if value}, quote_via=quote)
        login, database = (quote(text.strip(), safe="") for text in (self.login.text(), self.database.text()))
        place = (f"[{host}]" if ":" in host else quote(host, safe="")) + (f":{quote(port)}" if port else "")
        return f"postgresql://{login}@{place}/{database}" + (f"?{query}" if query else "")

    def lacking(self) -> str:
        self._take_pasted()
        if not (self.database.text().strip() and self.login.text().strip()):
            return "Give the database and the login."
        return "" if self.port.text().strip().isdecimal() or not self.port.text() else "The port is a number."

    def _take_pasted(self) -> None:
        if "://" in self.host.text():
            self._fill(self.host.text().strip())

    def _fill(self, location: str) -> None:
        try:
            parts = urlsplit(location)
            port = parts.port
        except ValueError:
            self.host.clear()
            return
        self._options = dict(parse_qsl(parts.query))
        self.host.setText(unquote(parts.hostname or ""))
        self.port.setText(str(port or ""))
        self.database.setText(unquote(parts.path.lstrip("/")))
        self.login.setText(unquote(parts.username or ""))
        self.password.setText(self._options.pop("password", "") or unquote(parts.password or ""))
        self.certificate.setText(self._options.pop("sslrootcert", ""))
        mode = self._options.pop("sslmode", "")
        if self.tls.findData(mode) < 0:
            self.tls.addItem(mode, mode)
        self.tls.setCurrentIndex(self.tls.findData(mode))

    def _ask_certificate(self) -> None:
        ask_file(self.certificate, "The certificate authority’s file")
