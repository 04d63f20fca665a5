# Markers tell the portal that the job ran and how it ended, even once the scheduler forgets it.
session_folder=@folder@
cd "$session_folder" || exit 1
mark() { echo "$2" > "$session_folder/.$1" && mv -f "$session_folder/.$1" "$session_folder/$1"; }
mark_end() { [ -e "$session_folder/@ended@" ] || mark @ended@ "$1"; }
