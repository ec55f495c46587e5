// Each script is a table, by command path like `/admin/kick`, and a few lines that walk the typed words through it.
// In the table, the type of a flag's value, or with no flag of the command's argument, tells what to offer.
#include "cli/completion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "os/failure.h"
#include "text/text.h"

namespace reckon {
namespace {

constexpr const char* kBashScript = R"sh(# bash completion, from `{name} completion bash`.
{function}_table() {{
  case $1 in
{table}  *) return 1 ;;
  esac
}}

{function}() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} route='' flag='' word commands flags type=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    if [[ -n $flag ]]; then
      [[ $word == = ]] || flag=''
    elif [[ $word == -* ]]; then
      ! {function}_table "$route $word" || flag=$word
    elif {function}_table "$route/$word"; then
      route+=/$word
    fi
  done
  {function}_table "$route"
  if [[ -n $flag ]]; then
    {function}_table "$route $flag"
    typed=${{typed#=}} commands='' flags=''
  elif [[ $typed == -* || -z $commands$type ]]; then
    commands=$flags type=''
  fi
  case $type in
  FILE) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -f -- "$typed") ;;
  FOLDER) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -d -- "$typed") ;;
  *\|*) mapfile -t COMPREPLY < <(compgen -W "${{type//|/ }}" -- "$typed") ;;
  *) mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$typed") ;;
  esac
}}

complete -F {function} {name}
)sh";

constexpr const char* kZshScript = R"sh(#compdef {name}
# zsh completion, from `{name} completion zsh`.
{function}_table() {{
  case $1 in
{table}  *) return 1 ;;
  esac
}}

{function}() {{
  local route='' flag='' word type=''
  local -a commands flags
  for word in "${{(@)words[2,CURRENT-1]}}"; do
    if [[ -n $flag ]]; then
      flag=''
    elif [[ $word == -* ]]; then
      ! {function}_table "$route $word" || flag=$word
    elif {function}_table "$route/$word"; then
      route+=/$word
    fi
  done
  [[ -z $flag ]] && compset -P 1 '--*=' && flag=${{IPREFIX%=}}
  {function}_table "$route"
  if [[ -n $flag ]]; then
    {function}_table "$route $flag"
  elif [[ $PREFIX == -* || -z $commands$type ]]; then
    _describe -t options flag flags
    return
  elif [[ -n $commands ]]; then
    _describe -t commands command commands
    return
  fi
  case $type in
  FILE) _files ;;
  FOLDER) _files -/ ;;
  *\|*) compadd -- ${{(s:|:)type}} ;;
  *) _message $type ;;
  esac
}}

# It is either loaded from $fpath in the middle of a completion, or sourced.
if (($+compstate)); then {function} "$@"; else compdef {function} {name}; fi
)sh";

constexpr const char* kFishScript = R"sh(# fish completion, from `{name} completion fish`.
function {function}_at
    set -l route ''
    set -l is_value 0
    for word in (commandline -opc)[2..-1]
        if test $is_value = 1
            set is_value 0
        else if contains -- "$route $word" ${function}_table
            set is_value 1
        else if contains -- "$route/$word" ${function}_table
            set route "$route/$word"
        end
    end
    test "$route" = "$argv[1]"
end

set -g {function}_table
complete -c {name} -f
{table})sh";

/// As all three shells read it.
std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' || c == '\\' ? std::string("'\\") + c + "'" : std::string(1, c);
  return word + "'";
}

/// zsh also shows what each word is for.
std::string case_table(const CommandOutline& command, const std::string& route, bool zsh) {
  const auto list = [zsh](const auto& items) {
    std::vector<std::string> words;
    words.reserve(items.size());
    for (const auto& item : items) words.push_back(zsh ? shell_word(item.name + ":" + item.purpose) : item.name);
    return zsh ? fmt::format("({})", fmt::join(words, " ")) : fmt::format("'{}'", fmt::join(words, " "));
  };
  std::string table = fmt::format("  '{}') commands={} flags={} type='{}' ;;\n", route, list(command.commands),
                                  list(command.flags), command.argument_type);
  for (const CommandOutline::Flag& flag : command.flags) {
    if (!flag.type.empty()) table += fmt::format("  '{} {}') type='{}' ;;\n", route, flag.name, flag.type);
  }
  for (const CommandOutline& child : command.commands) table += case_table(child, route + "/" + child.name, zsh);
  return table;
}

std::string fish_values(std::string type) {
  if (type == "FILE") return " -F";
  if (type == "FOLDER") return " -f -a '(__fish_complete_directories)'";
  if (type.find('|') == std::string::npos) return " -f";
  std::ranges::replace(type, '|', ' ');
  return " -f -a '" + type + "'";
}

std::string fish_table(const CommandOutline& command, const std::string& route, const std::string& name,
                       const std::string& function) {
  const std::string complete = fmt::format("complete -c {} -n \"{}_at '{}'\"", name, function, route);
  std::string table;
  if (!command.argument_type.empty()) table += complete + fish_values(command.argument_type) + "\n";
  for (const CommandOutline::Flag& flag : command.flags) {
    if (!flag.type.empty()) table += fmt::format("set -a {}_table '{} {}'\n", function, route, flag.name);
    table += fmt::format("{} -l {}{} -d {}\n", complete, flag.name.substr(2),
                         flag.type.empty() ? "" : " -r" + fish_values(flag.type), shell_word(flag.purpose));
  }
  for (const CommandOutline& child : command.commands) {
    table += fmt::format("set -a {}_table '{}/{}'\n", function, route, child.name);
    table += fmt::format("{} -a {} -d {}\n", complete, child.name, shell_word(child.purpose));
    table += fish_table(child, route + "/" + child.name, name, function);
  }
  return table;
}

}  // namespace

std::string completion_script(const std::string& shell, const CommandOutline& program) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0; };
  const std::string& name = program.name;
  if (!std::ranges::all_of(name, [&](char c) { return is_plain(c) || c == '-' || c == '_' || c == '.'; })) {
    throw UsageError("completion needs a program name of letters, digits, -, _ and ., not " + quote(name));
  }
  std::string function = "_" + name + "_complete";
  std::ranges::replace_if(function, std::not_fn(is_plain), '_');
  const auto script = [&](const char* form, const std::string& table) {
    return fmt::format(fmt::runtime(form), fmt::arg("name", name), fmt::arg("function", function),
                       fmt::arg("table", table));
  };
  if (shell == "bash") return script(kBashScript, case_table(program, "", false));
  if (shell == "zsh") return script(kZshScript, case_table(program, "", true));
  if (shell == "fish") return script(kFishScript, fish_table(program, "", name, function));
  throw UsageError(quote(shell) + " is not bash, zsh or fish");
}

}  // namespace reckon
