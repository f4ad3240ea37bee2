#pragma once
#include "core/explain/Finding.h"

#include <QColor>
#include <QIcon>
#include <QObject>

class QDBusVariant;

namespace wb {
/// Sets the application's palette, and has the few colours that a palette lacks.
class Theme : public QObject {
    Q_OBJECT
public:
    enum class Choice { System, Light, Dark };
    static Theme& instance();

    void choose(Choice choice);
    Choice choice() const { return m_choice; }
    bool isDark() const { return m_isDark; }

    QColor of(Severity severity) const;
    QColor muted() const { return m_isDark ? QColor(0x9a, 0xa4, 0xb2) : QColor(0x5f, 0x69, 0x76); }
    QColor line() const { return m_isDark ? QColor(0x3a, 0x41, 0x4c) : QColor(0xd5, 0xda, 0xe1); }
    QColor accent() const { return m_isDark ? QColor(0x58, 0xa6, 0xff) : QColor(0x09, 0x69, 0xda); }
    QColor good() const { return m_isDark ? QColor(0x3f, 0xb9, 0x50) : QColor(0x1a, 0x7f, 0x37); }
    /// A little of `colour` on the background of a view.
    static QColor tinted(const QColor& colour, float amount);
    /// A background for text, from cold at 0 to hot at 1.
    static QColor heat(float level) { return tinted(QColor(0xff, 0x6a, 0x1f), 0.06F + 0.6F * level); }
    static QFont codeFont();

    QIcon iconOf(Severity severity) const;
    static QIcon menuIcon();
    QIcon runIcon() const;
    QIcon stopIcon() const;

signals:
    void changed();

private slots:
    void onPortalSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    Theme();
    void apply();

    Choice m_choice = Choice::System;
    bool m_systemIsDark = false;
    bool m_isDark = false;
};
} // namespace wb
