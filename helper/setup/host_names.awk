# Reads a file of ssh's configuration, and prints a line for each of these:
#   include PATH   a file that it includes
#   host NAME      a name that ends in `suffix`, and that has an address or a route of its own,
#                  or an account other than `user`
#   named NAME     any other such name that it mentions

# Splits `text` into `words` as ssh does, and returns their number.
function split_words(text, words,    count, quote, begun, i, char) {
	for (i = 1; i <= length(text); i++) {
		char = substr(text, i, 1)
		if (!quote && char ~ /[ \t]/) {
			begun = 0
			continue
		}
		if (!begun && char == "#")
			break
		if (!begun++)
			words[++count] = ""
		if (char == "\\" && substr(text, i + 1, 1) ~ /[ "'\\]/)
			words[count] = words[count] substr(text, ++i, 1)
		else if (char == quote)
			quote = ""
		else if (!quote && char ~ /["']/)
			quote = char
		else
			words[count] = words[count] char
	}
	return count
}

function has_suffix(name) {
	return length(name) > length(suffix) &&
		tolower(substr(name, length(name) - length(suffix) + 1)) == tolower(suffix)
}

function print_names(kind, text,    names, i) {
	for (i = split(text, names, /[] ,!@:=;()|&"'[]+/); i > 0; i--)
		if (has_suffix(names[i]) && names[i] !~ /^[-.]|%/)
			print kind, names[i]
}

{
	sub(/^[ \t]+/, "")
	sub(/[ \t\r]+$/, "")
	match($0, /^[A-Za-z]*/)
	keyword = tolower(substr($0, 1, RLENGTH))
	text = substr($0, RLENGTH + 1)
	sub(/^[ \t]*=?/, "", text)
	count = split_words(text, words)
	text = ""
	for (i = 1; i <= count; i++) {
		text = text " " words[i]
		if (keyword == "include")
			print "include", words[i]
		if (keyword == "canonicaldomains")
			print_names("host", "*." words[i])
	}
}
keyword ~ /^(host|match)$/ {
	block = text
	# What the block sets is not for the names that it leaves out.
	gsub(/![^ ,]*/, "", block)
}
keyword ~ /^(host|match|hostname|proxyjump|proxycommand)$/ { print_names("named", text) }
keyword == "hostname" && words[1] ~ /^%h./ {
	expanded = block " "
	gsub(/ /, substr(words[1], 3) " ", expanded)
	print_names("named", expanded)
}
keyword == "port" || keyword == "proxyjump" ||
keyword == "user" && words[1] != user ||
keyword == "proxycommand" && text !~ /devssh-resolve/ ||
keyword == "hostname" && words[1] != "%h" && !has_suffix(words[1]) { print_names("host", block) }
