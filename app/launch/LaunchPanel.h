#pragma once
#include "app/document/Document.h"
#include "app/launch/CoverageDiagram.h"
#include "app/launch/LaunchField.h"

#include <QGridLayout>
#include <QScrollArea>

namespace wb {
/// The form made from the kernel's signature.
class LaunchPanel : public QWidget {
    Q_OBJECT
public:
    /// The actions go into its menu.
    explicit LaunchPanel(const QList<QAction*>& actions);
    void show(const Document& document);

signals:
    void edited(const std::string& key, const std::string& text);

private:
    void rebuild(const std::vector<Argument>& arguments, bool hasKernel);
    void addField(QGridLayout& form, const std::string& key, const QString& label,
                  const std::optional<Argument>& argument);
    void showNotes(const Report& plan, const Findings& findings);
    /// Of the guess that has the focus.
    void showReason();

    QScrollArea* m_area;
    QLabel* m_reason;
    std::optional<std::pair<std::vector<Argument>, bool>> m_builtFor;
    std::map<std::string, LaunchField*> m_fields;
    CoverageDiagram* m_diagram = nullptr;
};
} // namespace wb
