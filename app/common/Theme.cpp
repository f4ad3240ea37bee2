#include "app/common/Theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QDBusVariant>
#include <QFontDatabase>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

namespace wb {
namespace {
constexpr auto portal = "org.freedesktop.portal.Desktop";
constexpr auto portalPath = "/org/freedesktop/portal/desktop";
constexpr auto portalSettings = "org.freedesktop.portal.Settings";
constexpr auto appearance = "org.freedesktop.appearance";

template <typename Draw>
QIcon drawnIcon(const QColor& colour, Draw draw) {
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    draw(painter);
    return pixmap;
}
/// Fusion, with a quiet cross on the tabs in place of its red button.
class Style final : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element != PE_IndicatorTabClose)
            return QProxyStyle::drawPrimitive(element, option, painter, widget);
        const QRectF cross(QRectF(option->rect).center() - QPointF(3.5, 3.5), QSizeF(7, 7));
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(QPen(
            option->palette.color(option->state.testFlag(State_MouseOver) ? QPalette::Text : QPalette::PlaceholderText),
            1.4));
        painter->drawLine(cross.topLeft(), cross.bottomRight());
        painter->drawLine(cross.topRight(), cross.bottomLeft());
    }
};
} // namespace

Theme& Theme::instance() {
    static Theme theme;
    return theme;
}

// Qt 6.4 cannot tell whether the desktop is dark, so the desktop's portal is asked.
Theme::Theme() : m_systemIsDark(QApplication::palette().window().color().lightness() < 128) {
    QApplication::setStyle(new Style);
    apply();
    if (!qEnvironmentVariableIsSet("DBUS_SESSION_BUS_ADDRESS"))
        return;
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(portal, portalPath, portalSettings, "SettingChanged", this,
                SLOT(onPortalSetting(QString, QString, QDBusVariant)));
    auto* watcher = new QDBusPendingCallWatcher(
        bus.asyncCall(QDBusMessage::createMethodCall(portal, portalPath, portalSettings, "Read")
                      << appearance << "color-scheme"),
        this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [this, watcher] {
        if (!watcher->isError())
            onPortalSetting(
                appearance, "color-scheme",
                watcher->reply().arguments().value(0).value<QDBusVariant>().variant().value<QDBusVariant>());
        watcher->deleteLater();
    });
}

void Theme::onPortalSetting(const QString& group, const QString& key, const QDBusVariant& value) {
    if (group != appearance || key != "color-scheme")
        return;
    m_systemIsDark = value.variant().toUInt() == 1;
    apply();
}

void Theme::choose(Choice choice) {
    m_choice = choice;
    apply();
}

void Theme::apply() {
    m_isDark = m_choice == Choice::System ? m_systemIsDark : m_choice == Choice::Dark;
    const QColor window = m_isDark ? QColor(0x25, 0x2a, 0x32) : QColor(0xf3, 0xf5, 0xf7);
    const QColor base = m_isDark ? QColor(0x1a, 0x1e, 0x24) : QColor(Qt::white);
    const QColor text = m_isDark ? QColor(0xe1, 0xe6, 0xec) : QColor(0x1f, 0x23, 0x28);
    QPalette palette(m_isDark ? QColor(0x32, 0x38, 0x42) : window, window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, m_isDark ? muted().darker(130) : muted().lighter(140));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, window);
    palette.setColor(QPalette::PlaceholderText, muted());
    palette.setColor(QPalette::Link, accent());
    palette.setColor(QPalette::Highlight, m_isDark ? QColor(0x2b, 0x5b, 0x9e) : QColor(0x2f, 0x78, 0xd6));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
    // The style outlines a check box in a darker shade of the window's colour, which is invisible in the dark.
    palette.setColor(QPalette::Window, m_isDark ? muted() : window);
    QApplication::setPalette(palette, "QCheckBox");
    emit changed();
}

QColor Theme::of(Severity severity) const {
    if (severity == Severity::Error)
        return m_isDark ? QColor(0xff, 0x7b, 0x72) : QColor(0xc4, 0x1e, 0x2a);
    return severity == Severity::Note ? accent() : m_isDark ? QColor(0xe3, 0xb3, 0x41) : QColor(0x8f, 0x5f, 0x00);
}

QColor Theme::tinted(const QColor& colour, float amount) {
    const QColor base = QApplication::palette().base().color();
    return QColor::fromRgbF(std::lerp(base.redF(), colour.redF(), amount),
                            std::lerp(base.greenF(), colour.greenF(), amount),
                            std::lerp(base.blueF(), colour.blueF(), amount));
}

QFont Theme::codeFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setFamilies({font.family(), "DejaVu Sans Mono"});
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

// The shapes differ too, for those who cannot tell the colours apart.
QIcon Theme::iconOf(Severity severity) const {
    return drawnIcon(of(severity), [&](QPainter& painter) {
        if (severity == Severity::Warning)
            painter.drawPolygon(QPolygon({{32, 8}, {58, 54}, {6, 54}}));
        else
            painter.drawEllipse(QPoint(32, 32), severity == Severity::Error ? 23 : 13,
                                severity == Severity::Error ? 23 : 13);
    });
}

QIcon Theme::menuIcon() {
    return drawnIcon(QColor(0x80, 0x88, 0x94), [](QPainter& painter) {
        painter.drawPolygon(QPolygon({{16, 24}, {48, 24}, {32, 44}}));
    });
}

QIcon Theme::runIcon() const {
    return drawnIcon(good(), [](QPainter& painter) { painter.drawPolygon(QPolygon({{12, 6}, {58, 32}, {12, 58}})); });
}

QIcon Theme::stopIcon() const {
    return drawnIcon(of(Severity::Error), [](QPainter& painter) { painter.drawRoundedRect(10, 10, 44, 44, 6, 6); });
}
} // namespace wb
